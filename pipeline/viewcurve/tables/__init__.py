"""Tables as users save them, and as we write them."""
