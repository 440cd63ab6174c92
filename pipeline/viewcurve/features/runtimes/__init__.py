"""Ways to run a Keras graph on batches of inputs. Threads may share what they return."""
