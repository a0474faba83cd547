from . import VALUE

assert VALUE
