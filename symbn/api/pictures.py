"""Pictures that can be saved, and that a notebook shows."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from symbn.document import figures, render
from symbn.errors import SymbnError
from symbn.formats.files import write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Picture:
    """A graph or a chart."""

    content: figures.Picture

    def svg(self) -> str:
        return render.svg(self.content)

    def dot(self) -> str:
        """A graph in Graphviz's language."""
        return self.file("dot").decode()

    def figure(self) -> "Figure":
        """A chart as a matplotlib figure, to change further."""
        if isinstance(self.content, figures.Graph):
            raise SymbnError("a graph is not drawn with matplotlib", hint="Use svg(), dot() or save().")
        return render.chart(self.content)

    def file(self, format: str) -> bytes:
        """The contents of a file: svg, png, pdf or, for a graph, dot."""
        return render.figure_bytes(self.content, format)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture in the format that the name ends with."""
        write_bytes(path, self.file(Path(path).suffix))

    def __repr__(self) -> str:
        return f"<Picture of a {'graph' if isinstance(self.content, figures.Graph) else 'chart'}>"

    def _repr_svg_(self) -> str:
        return self.svg()
