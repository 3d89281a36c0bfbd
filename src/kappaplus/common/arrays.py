"""Names for the array types in use. All are C-contiguous; compiled state reads them as types."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = Annotated[NDArray[np.float64], np.float64, 1]
FloatMatrix: TypeAlias = Annotated[NDArray[np.float64], np.float64, 2]
FloatCube: TypeAlias = Annotated[NDArray[np.float64], np.float64, 3]
Ints: TypeAlias = Annotated[NDArray[np.int64], np.int64, 1]
IntMatrix: TypeAlias = Annotated[NDArray[np.int64], np.int64, 2]
IntCube: TypeAlias = Annotated[NDArray[np.int64], np.int64, 3]
