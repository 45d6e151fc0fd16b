"""Reading rows to learn from. Import `load` for the reader; this package itself stays light."""
