import os

import both_ways
import pytest
from folders import ROOT
from hypothesis import HealthCheck, settings

from fastroc.kernels.runtime import uncompiled

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("FASTROC_EXAMPLES", 100)),
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("quick", settings.get_profile("seeded"), phases=["generate"])
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def unavailable():
    """Skip a test for want of something, except in CI, which must have everything."""

    def stop(reason):
        (pytest.fail if os.environ.get("FASTROC_NO_SKIPS") else pytest.skip)(reason)

    return stop


@pytest.fixture(scope="session")
def shared_reference(unavailable):
    """The folder of answers from R, which is kept beside the checkout."""
    folder = ROOT.parent / "shared" / "reference"
    if not folder.is_dir():
        stop = pytest.skip if os.environ.get("FASTROC_NO_REFERENCE") else unavailable
        stop("there is no ../shared/reference beside this checkout")
    return folder


@pytest.fixture(scope="session")
def cancer_csv():
    return ROOT / "examples" / "breast_cancer.csv"


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    """Tests run the compiled kernels. Subprocesses start uncompiled, as users' programs do."""
    uncompiled.allowance.end()


@pytest.fixture(scope="module", autouse=True)
def same_bits_uncompiled():
    """Each test file's first small calls of each kernel are also run uncompiled, and compared."""
    with both_ways.compared() as differences:
        yield
    assert not differences, "\n".join(differences)
