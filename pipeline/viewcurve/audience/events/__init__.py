"""Players' event logs, turned into views and the nine indicators for each second."""
