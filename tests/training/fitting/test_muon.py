import pytest
import torch

from unbraid.training.fitting.muon import muon_groups, orthogonalized


@pytest.mark.parametrize("shape", [(5, 12), (12, 5)])
def test_an_update_comes_near_its_polar_factor(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 100
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    torch.testing.assert_close(left.T @ orthogonalized(matrix) @ right.T, torch.eye(5), atol=0.35, rtol=0)


def test_embeddings_biases_and_single_rows_are_left_to_adamw():
    network = torch.nn.Sequential(torch.nn.Embedding(7, 3), torch.nn.Linear(3, 4), torch.nn.Linear(4, 1))
    shapes = [[tuple(weight.shape) for weight in group["params"]] for group in muon_groups(network)]
    assert shapes == [[(4, 3)], [(7, 3), (4,), (1, 4), (1,)]]
