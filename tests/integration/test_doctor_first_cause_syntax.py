"""What a handler does, and what a module binds, is read by Python's parser and not from layout."""

import pytest

from support.patients import Patient

EXITS = [
    "try: import absent\nexcept ImportError: sys.exit(1)",
    "try:\n    import absent\nexcept ImportError: print('no'); sys.exit(1)",
    "try:\n    import absent\nexcept (\n    OSError,\n    ImportError,\n):\n  sys.exit(1)",
    "try:\n    import absent\nexcept ImportError:\n    print('''\nno\n''')\n    sys.exit(1)",
    "try: import absent\nexcept ImportError:\n    if sys.argv: sys.exit(1)\n    else: sys.exit(2)",
    "def main():\n    try: import absent\n    except ImportError: return 3\nsys.exit(main())",
]


@pytest.mark.parametrize("main", EXITS)
def test_handler_that_ends_the_program(python, tmp_path, main):
    patient = Patient(python, tmp_path, {"main.py": f"import sys\n{main}"})
    assert patient.only("error not-found absent")["fatal"]


@pytest.mark.parametrize(
    "handlers",
    [
        "except OSError:\n    sys.exit(1)\nexcept ImportError:\n    pass",
        "except ImportError:\n    '''\n    sys.exit(1)\n    '''",
        "except ImportError:\n    if not sys.argv: sys.exit(1)",
    ],
)
def test_handler_that_goes_on(python, tmp_path, handlers):
    main = f"import sys\ntry:\n    import absent\n{handlers}\nimport json"
    assert Patient(python, tmp_path, {"main.py": main}).summary == []
