"""The compiled searches. A word is an int64 used as 64 bits.

Numba's cache notices a change only in a kernel's own file: after editing a shared one, delete `__pycache__`.
"""
