"""The compiled searches. A word is an int64 used as 64 bits."""
