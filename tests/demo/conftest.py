from tests.sandbox.browser import browser, tab  # noqa: F401 (fixtures)
