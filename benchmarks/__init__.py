"""Speed and accuracy beside other libraries; run each with ``python -m benchmarks.NAME``."""
