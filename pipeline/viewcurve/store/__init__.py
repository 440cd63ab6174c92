"""Feature tracks as Parquet files, and the content-addressed cache that holds them."""
