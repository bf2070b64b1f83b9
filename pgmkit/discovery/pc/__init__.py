"""The PC algorithm. Read `algorithm`, `skeleton` and `orientation` first; `compiled` and `kernels`
run the same search faster when the test is Gaussian."""
