"""Datasets, training and evaluation. The only code that imports TensorFlow or Keras."""
