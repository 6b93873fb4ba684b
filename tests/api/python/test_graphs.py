"""Masks, branches, buffers and ids, against the same steps joined in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import baton

RANDOM = np.random.default_rng(1)
FRAME, SKY = RANDOM.random((20, 30, 3), np.float32), RANDOM.integers(0, 256, (20, 30, 3), np.uint8)


def test_a_graph_matches_its_steps_joined_in_numpy():
    def alone(step, frame):
        return baton.Pipeline(step).process(frame)

    graph = baton.Pipeline(["blur:as=soft", "exposure:from=frame:stops=-1", "blend:with=soft:mode=screen:mask=sky"])
    soft, dark = alone("blur", FRAME), alone("exposure:stops=-1", FRAME)
    for mix in (1, 0.3, 0):
        graph.set("blend", mix=mix)
        wanted = dark + mix * SKY.mean(axis=2, keepdims=True) / 255 * (soft - soft * dark)
        assert_allclose(graph.process(FRAME, {"sky": SKY}), wanted, atol=1e-5)


def test_a_name_that_is_missing_or_comes_too_late_is_an_error():
    with pytest.raises(baton.InputError, match="only the steps before it"):
        baton.Pipeline(["grade:from=soft", "blur:as=soft"])
    with pytest.raises(baton.InputError, match="did you mean 'sky'"):
        baton.Pipeline("grade:mask=skye").process(FRAME, {"sky": SKY})


def test_a_layer_has_the_pipelines_alpha():
    logo = np.full((20, 30, 4), (1, 0, 0, 0.25), np.float32)
    blended = baton.Pipeline("blend:with=logo", alpha="straight").process(FRAME, {"logo": logo})
    assert_allclose(blended, 0.75 * FRAME + (0.25, 0, 0), atol=1e-5)


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64"])
def test_ids_and_a_buffer_of_them_are_exact(dtype):
    chosen = """#bind layer !&dst
#bind layer ids int
#bind buffer chosen int
@KERNEL { for (int i = 0; i < @chosen.len; ++i) if (@chosen.getAt(i) == @ids) @dst.set((float4)(1.0f)); }"""
    ids = (2_000_000_001 + RANDOM.integers(0, 5, (20, 30))).astype(dtype)
    pipeline = baton.Pipeline("pick", sources={"pick": chosen})
    for wanted in ([2_000_000_002], [2_000_000_001, 2_000_000_005], []):
        pipeline.set("pick", chosen=wanted)
        assert_array_equal(pipeline.process(FRAME, {"ids": ids})[..., 0], np.isin(ids, wanted))
        assert pipeline.steps["pick"].parameters["chosen"].value == tuple(wanted)
