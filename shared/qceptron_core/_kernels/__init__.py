"""The hot loops, each in several forms with identical results.

Kernels trust their arguments. They are private: the model and the frame codec pass them only
buffers whose sizes they have made or checked.
"""
