"""The book's computed tables and sentences. They are Markdown, and true on any stream."""
