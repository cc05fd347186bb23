def format_duration(seconds: float) -> str:
    return f"{seconds:.0f}s"
