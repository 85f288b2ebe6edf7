"""The one place where tables come in."""

from collections.abc import Iterable
from os import PathLike

import numpy as np
import pandas as pd

from causal_nb.table.model import Column, Table


def read_table(source: object, *, categorical: Iterable[str] = (), continuous: Iterable[str] = ()) -> Table:
    """Type and encode a DataFrame, a 2-D array or a file."""
    if isinstance(source, Table):
        return source
    frame = pd.read_csv(source) if isinstance(source, str | PathLike) else pd.DataFrame(source)
    columns = {}
    for name, cells in frame.items():
        many = pd.api.types.is_float_dtype(cells) or (pd.api.types.is_integer_dtype(cells) and cells.nunique() > 12)
        if name in continuous or (many and name not in categorical):
            columns[str(name)] = Column(cells.to_numpy(float))
        else:
            codes, levels = pd.factorize(cells, sort=True)
            columns[str(name)] = Column(codes.astype(np.int16), tuple(map(str, levels)))
    return Table(columns)
