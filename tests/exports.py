"""A hundred values, as platforms would export them."""

import json


def studio(curve):
    rows = "".join(f"{n},{100 * value:.2f}\r\n" for n, value in enumerate(curve))
    return f"Video position (%),Absolute audience retention (%)\r\n{rows}"


def info(curve, duration_s):
    step_s = duration_s / 100
    heatmap = [
        {"start_time": n * step_s, "end_time": (n + 1) * step_s, "value": float(value)}
        for n, value in enumerate(curve)
    ]
    return json.dumps(
        {"duration": duration_s, "upload_date": "20240105", "heatmap": heatmap or None}
    )
