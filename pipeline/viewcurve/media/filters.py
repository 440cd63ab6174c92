"""FFmpeg's filters, one frame at a time."""

from typing import Any

import av
import av.filter


class Chain:
    """Filters that give one frame for one. They start again if the frames change size or format."""

    def __init__(self, *steps: tuple[str, str]) -> None:
        self._steps = steps
        self._form: object = None
        self._graph: Any = None

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        if self._form != (form := (frame.width, frame.height, frame.format.name)):
            self._form, self._graph = form, av.filter.Graph()
            source = "video_size={}x{}:pix_fmt={}:time_base=1/1:pixel_aspect=1/1".format(*form)
            steps = [("buffer", source), *self._steps, ("buffersink", None)]
            self._graph.threads = 1
            self._graph.link_nodes(*(self._graph.add(*step) for step in steps)).configure()
        self._graph.vpush(frame)
        return self._graph.vpull()  # type: ignore[no-any-return]
