"""Where pickles of release 0.1.0 look for the model of another library that they hold."""

from kappaplus.recipes.prototypes import Prototype as Prototype
