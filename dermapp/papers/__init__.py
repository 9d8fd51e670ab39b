"""The four replicated papers, without TensorFlow: their features, published tables and our figures beside them."""
