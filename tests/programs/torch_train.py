"""PyTorch, training a small network in one process. The argument scales the work."""
import sys

import torch

torch.manual_seed(0)
x = torch.rand(512, 128)
y = x[:, :4].sum(1, keepdim=True)
model = torch.nn.Sequential(torch.nn.Linear(128, 128), torch.nn.ReLU(), torch.nn.Linear(128, 1))
losses = []
for _ in range(40 * int(sys.argv[1])):
    model.zero_grad()
    loss = torch.nn.functional.mse_loss(model(x), y)
    loss.backward()
    losses.append(loss.item())
    for parameter in model.parameters():
        parameter.data -= 0.01 * parameter.grad
assert losses[-1] < losses[0] / 2
