"""The papers' equations as plain loops over one unpadded question. They share only their weights with the package."""

import torch
from torch import cat, sigmoid, stack, tanh


def softmax(scores):
    exponentials = [torch.exp(score) for score in scores]
    return [each / sum(exponentials) for each in exponentials]


def weighted(weights, vectors):
    return sum(weight * vector for weight, vector in zip(weights, vectors, strict=True))


def embed(embedder, vocab, word):
    parts = []
    if embedder.words is not None:
        parts.append(embedder.words.weight[vocab.get_token_index(word.lower())])
    if embedder.characters is not None:
        cnn = embedder.characters
        ids = ([byte + 1 for byte in word.encode()] + [0] * 16)[:16]
        letters = [cnn.embedding.weight[i] if i else cnn.embedding.weight[0].detach() for i in ids]
        windows = [cnn.filters.weight @ stack(letters[at : at + 5], 1).flatten() for at in range(12)]
        parts.append(torch.relu(stack(windows).max(0).values + cnn.filters.bias))
    x = cat(parts)
    for layer in embedder.highway._layers:
        transformed, gate = (layer.weight @ x + layer.bias).chunk(2)
        x = sigmoid(gate) * x + (1 - sigmoid(gate)) * torch.relu(transformed)
    return x


def lstm_step(module, x, h, c):
    W, R, b1, b2 = module.parameters()
    i, f, g, o = (W @ x + R @ h + b1 + b2).chunk(4)
    c = sigmoid(f) * c + sigmoid(i) * tanh(g)
    return sigmoid(o) * tanh(c), c


def zeros(module):
    return torch.zeros(module.hidden_size, dtype=torch.float64)


def lstm(encoder, xs):
    for layer in encoder.layers:
        directions = []
        for module, step in zip(layer.directions, (1, -1), strict=False):
            h = c = zeros(module)
            states = []
            for x in xs[::step]:
                h, c = lstm_step(module, x, h, c)
                states.append(h)
            directions.append(states[::step])
        xs = [cat(pair) for pair in zip(*directions, strict=True)]
    return xs


def contextual(model, tokens):
    return lstm(model.body.contextual, [embed(model.body.embedder, model.vocab, word) for word in tokens.words()])


def additive(attention, query, key):
    return attention.v @ tanh(attention.query.weight @ query + attention.query.bias + attention.key.weight @ key)


SIMILARITIES = {
    "trilinear": lambda part, h, u: part.w @ cat([h, u, h * u]),
    "dot": lambda part, h, u: h @ u,
    "linear": lambda part, h, u: part.w @ cat([h, u]),
    "bilinear": lambda part, h, u: h @ part.W @ u,
    "mlp": lambda part, h, u: additive(part.attention, h, u),
}


def attention_flow(flow, H, U, similarity="trilinear", c2q=True, q2c=True, mlp=False):
    S = [[SIMILARITIES[similarity](flow.similarity, h, u) for u in U] for h in H]
    h_tilde = weighted(softmax([max(row) for row in S]), H)
    G = []
    for h, row in zip(H, S, strict=True):
        u_tilde = weighted(softmax(row), U) if c2q else sum(U) / len(U)
        g = cat([h, u_tilde, h * u_tilde] + ([h * h_tilde] if q2c else []))
        G.append(torch.relu(flow.fusion.layer.weight @ g + flow.fusion.layer.bias) if mlp else g)
    return G, lstm(flow.modelling, G)


def attentive_lstm(layer, H, U):
    directions = []
    for cell, step in zip(layer.cells, (1, -1), strict=True):
        r = c = zeros(cell)
        states = []
        for h in H[::step]:
            alpha = softmax([additive(layer.attention, cat([h, r]), u) for u in U])
            r, c = lstm_step(cell, cat([h, weighted(alpha, U)]), r, c)
            states.append(r)
        directions.append(states[::step])
    return [cat(pair) for pair in zip(*directions, strict=True)]


def answer_pointer(pointer, Hr, steps, first_state=None):
    c = zeros(pointer.cell)
    h = c if first_state is None else first_state
    betas = []
    for _ in range(steps):
        betas.append(softmax([additive(pointer.attention, h, state) for state in Hr]))
        h, c = lstm_step(pointer.cell, weighted(betas[-1], Hr), h, c)
    return betas


def bidaf_output(output, G, M, wide):
    p1 = softmax([output.w1.weight[0] @ cat([g, m]) for g, m in zip(G, M, strict=True)])
    a = weighted(p1, M)
    M2 = lstm(output.end_encoder, [cat([g, m, a, m * a]) for g, m in zip(G, M, strict=True)] if wide else M)
    return p1, softmax([output.w2.weight[0] @ cat([g, m]) for g, m in zip(G, M2, strict=True)])


def _span_loss(p1, p2, query):
    return -(torch.log(p1[query.targets[0][1]]) + torch.log(p2[query.targets[0][2]]))


def bidaf_loss(model, query, wide=False, dynamic=False, **ablation):
    H, U = contextual(model, query.windows[0]), contextual(model, query.question_rows[0])
    interaction = model.body.interaction
    if dynamic:
        G, M = H, lstm(interaction.modelling, attentive_lstm(interaction.lstm, H, U))
    else:
        G, M = attention_flow(interaction, H, U, **ablation)
    return _span_loss(*bidaf_output(model.head.output, G, M, wide), query)


def match_lstm_loss(model, query, sequence=False):
    Hp, Hq = contextual(model, query.windows[0]), contextual(model, query.question_rows[0])
    Hr = attentive_lstm(model.body.interaction.lstm, Hp, Hq)
    if not sequence:
        return _span_loss(*answer_pointer(model.head.output.pointer, Hr, 2), query)
    wanted = [*range(query.targets[0][1], query.targets[0][2] + 1), len(Hr)]
    betas = answer_pointer(model.head.pointer, [*Hr, torch.zeros_like(Hr[0])], len(wanted))
    return -sum(torch.log(beta[position]) for beta, position in zip(betas, wanted, strict=True))


def gated_layer(layer, xs, ys):
    inputs = []
    for x in xs:
        joined = cat([x, weighted(softmax([additive(layer.similarity.attention, x, y) for y in ys]), ys)])
        inputs.append(sigmoid(layer.W_g.weight @ joined) * joined)
    return lstm(layer.encoder, inputs)


def r_net_loss(model, query):
    P, Q = contextual(model, query.windows[0]), contextual(model, query.question_rows[0])
    V = gated_layer(model.body.interaction.layer, P, Q)
    H, output = gated_layer(model.body.interaction.modelling.layer, V, V), model.head.output
    r = weighted(softmax([output.v.weight[0] @ tanh(output.V.weight @ u + output.V.bias) for u in Q]), Q)
    return _span_loss(*answer_pointer(output.pointer, H, 2, r), query)


def attention_decoder(decoder, hs, q, ys):
    """p(y_i) and alpha_i for each step, where `ys` are the tokens before it."""
    s, steps = tanh(decoder.W_s.weight @ q + decoder.W_s.bias), []
    for y in ys:
        alpha = softmax([additive(decoder.attention, s, h) for h in hs])
        c, e = weighted(alpha, hs), decoder.E.weight[y]
        z, r = sigmoid(decoder.gates.weight @ cat([e, c, s]) + decoder.gates.bias).chunk(2)
        s = (1 - z) * s + z * tanh(decoder.proposal.weight @ cat([e, c, r * s]) + decoder.proposal.bias)
        pairs = zip(*(decoder.U.weight @ cat([s, e, c]) + decoder.U.bias).chunk(2), strict=True)
        steps.append((softmax(decoder.W_o.weight @ stack([max(pair) for pair in pairs]) + decoder.W_o.bias), alpha))
    return steps
