"""What audiences did: labels and engagement, and the targets made of them."""
