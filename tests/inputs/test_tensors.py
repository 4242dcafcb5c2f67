"""Tensors as columns."""

import importlib

import numpy as np
import pytest
import reference

import fastroc
from fastroc import metrics

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.random(60) < 0.5
SCORES = RANDOM.random(60) + 0.3 * LABELS


@pytest.fixture(scope="module")
def torch(unavailable):
    try:
        return importlib.import_module("torch")
    except ImportError:
        return unavailable("torch is not installed")


FORMS = {
    "plain": lambda t: t,
    "with gradients": lambda t: t.requires_grad_() * 1 if t.is_floating_point() else t,
    "strided": lambda t: t.repeat_interleave(2)[::2],
    "(n, 1)": lambda t: t[:, None],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16", "float8_e4m3fn"])
def test_pytorch_tensors(torch, dtype, form):
    scores = torch.tensor(SCORES).to(getattr(torch, dtype))
    rows = reference.rows_of(LABELS, scores.double().numpy())
    rounded = torch.tensor(0.6, dtype=torch.float64).to(scores.dtype).item()
    threshold = rounded if dtype.startswith("float8") else 0.6
    if dtype.startswith("float8") and form == "with gradients":
        scores = scores.requires_grad_()
    else:
        scores = FORMS[form](scores)
    labels = FORMS[form](torch.tensor(LABELS).to(torch.bfloat16 if "bf" in dtype else torch.int64))

    auc = float(reference.auc(rows))
    assert fastroc.roc_auc(labels, scores) == metrics.roc_auc_score(labels, scores) == auc
    accumulator = fastroc.Accumulator()
    for start in range(0, 60, 16):
        accumulator.update(labels[start : start + 16], scores[start : start + 16])
    roc = accumulator.result()
    assert roc.auc() == auc
    for table in (fastroc.confusion(labels, scores, threshold), roc.confusion(threshold)):
        assert (table.tp, table.fp, table.tn, table.fn) == reference.confusion(rows, rounded)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("threshold", [0.3, 0.7, 0.9])
def test_a_threshold_flags_what_pytorch_flags(torch, dtype, threshold):
    scores = torch.tensor([0.0, threshold, 1.0], dtype=getattr(torch, dtype))
    for given in (threshold, scores[1]):
        assert fastroc.confusion([1, 1, 1], scores, given).tp == (scores >= threshold).sum() == 2
        assert fastroc.confusion([1, 1, 1], scores, given, strict=True).tp == 1


def test_an_accumulator_keeps_no_view_of_a_buffer_that_is_filled_again(torch):
    accumulator, buffer = fastroc.Accumulator(), torch.zeros(20, dtype=torch.float64)
    for start in range(0, 60, 20):
        buffer.copy_(torch.tensor(SCORES[start : start + 20]))
        accumulator.update(torch.tensor(LABELS[start : start + 20]), buffer, buffer)
    expected = fastroc.roc_auc(LABELS, SCORES, sample_weight=SCORES)
    assert accumulator.result().auc() == pytest.approx(expected, rel=1e-12)


def test_a_matrix_of_logits(torch):
    logits = torch.tensor(RANDOM.standard_normal((60, 3)), dtype=torch.bfloat16, requires_grad=True)
    plain, classes = logits.detach().float().numpy(), torch.arange(60) % 3
    assert (fastroc.roc_aucs(LABELS, logits) == fastroc.roc_aucs(LABELS, plain)).all()
    expected = fastroc.multiclass_auc(classes.numpy(), plain, classes=range(3))
    assert fastroc.multiclass_auc(classes, logits, classes=torch.arange(3)) == expected
    with pytest.raises(fastroc.InputError, match="one column"):
        fastroc.roc_auc(LABELS, logits)


def test_a_sparse_tensor_is_refused(torch):
    with pytest.raises(fastroc.InputError, match="y_score is a tensor that cannot be read"):
        fastroc.roc_auc(LABELS, torch.tensor(SCORES).to_sparse())


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OlderDLPack(OnlyDLPack):
    """From before the protocol let the reader ask for a device."""

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


class DLPackElsewhere(OnlyDLPack):
    """Claims to be on a GPU, and hands its values over only when asked for the host."""

    def __array__(self, *args, **keywords):
        raise TypeError("no implicit copy to the host")

    def __dlpack__(self, *, dl_device=None, **keywords):
        assert dl_device == (1, 0)
        return self.array.copy().__dlpack__(**keywords)

    def __dlpack_device__(self):
        return 2, 0


@pytest.mark.parametrize("wrap", [OnlyDLPack, OlderDLPack, DLPackElsewhere])
def test_dlpack(wrap):
    expected = float(reference.auc(reference.rows_of(LABELS, SCORES)))
    assert fastroc.roc_auc(wrap(LABELS), wrap(SCORES[:, None])) == expected


def test_a_tensor_on_another_device_is_copied_to_the_host(torch):
    class Elsewhere:
        """Like a tensor on a GPU, it gives its values only through `cpu`."""

        def __array__(self, *args, **keywords):
            raise TypeError("no implicit copy to the host")

        def detach(self):
            return self

        def cpu(self):
            return torch.tensor(SCORES)

    assert fastroc.roc_auc(LABELS, Elsewhere()) == fastroc.roc_auc(LABELS, SCORES)


class LikeTensorFlow:
    """On a GPU, it refuses to export to the host, but copies itself for numpy."""

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, dl_device=None, **others):
        raise RuntimeError("tf.Tensor does not support DLPack export with a non-None dl_device")

    def __array__(self, dtype=None, copy=None):
        return np.array([0.1, 0.4, 0.35, 0.8], np.float32)


def test_a_tensor_that_dlpack_cannot_bring_to_the_host():
    assert fastroc.roc_auc([0, 0, 1, 1], LikeTensorFlow()) == 0.75
