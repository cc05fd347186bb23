"""The things that a user asks for. Each joins the parts below it, and reads as its steps."""
