"""A language server for context files. It needs the extra `lsp`."""
