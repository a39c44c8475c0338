"""A transformer's block, which ONNX Runtime runs."""
