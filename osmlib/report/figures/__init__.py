"""The book's figures. Each function takes tables with a `stream` column and gives each stream a panel."""
