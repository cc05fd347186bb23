"""The HTTP server and its page. It speaks LibreTranslate's protocol, and calls `Translator`."""
