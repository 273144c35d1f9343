"""The plasticity experiment: convolutional networks on a long sequence of two-class tasks."""
