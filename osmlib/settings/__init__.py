"""Every parameter, its default and its meaning."""
