"""Cython bindings. They convert arrays and release the GIL; callers check the arguments."""
