"""Times as people read them."""


def written(time_s: float, decimals: int = 0) -> str:
    """As a player shows it: 1:05, or 1:02:05.40."""
    whole, part = divmod(int(time_s * 10**decimals + 1e-6), 10**decimals)
    hours, minutes, seconds = whole // 3600, whole // 60 % 60, whole % 60
    text = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    return f"{text}.{part:0{decimals}}" if decimals else text
