"""`edge.score` as a graph, for one candidate. The memory's part in it is constant."""

from typing import cast

import numpy as np

from edge.candidate import Traits
from edge.classifier.networks import run_head
from edge.classifier.tensors import Tensor
from edge.classifier.views import Views
from edge.learner import Dyson
from edge.learner.arrays import unit
from edge.score import Knowledge
from edge.score import corrections as rules
from edge.score.classifier import RANKED, RULE, SHORTLISTING
from edge.score.panel import Panel
from edge.views import COLOUR, OBJECT, SCENE, VIEWS

NEVER = -1e9


def class_scores(known: Knowledge, views: Views, traits: Traits) -> Tensor:
    """Return [K]: 0 for a class that is not shortlisted. Traits may be tensors, but `outlined`."""
    graph, looks = views[OBJECT].graph, np.arange(len(known.keys))
    allowed = known.findable | ~known.lessons | (not traits.outlined)
    present = np.column_stack([(known.cosines.columns[v] >= 0) & (v in views) for v in VIEWS])
    views = {view: views[view] for view, has in zip(VIEWS, present.T, strict=True) if has.any()}
    columns = [_cosines(known.cosines, v, views[v]) if v in views else 0 * looks for v in VIEWS]
    cosines = graph.join(*columns).reshape(len(VIEWS), -1).transpose(1, 0) * present

    handicaps = 2.0 * (~known.lessons & np.isin(known.owners, known.owners[known.lessons]))
    handicaps[known.denials] = handicaps[~allowed] = -NEVER
    merits = (cosines * SHORTLISTING).sum(1) / (present @ SHORTLISTING) - handicaps
    table = _by_class(known, merits)
    owners = table.max(1).top(RANKED)
    real = (table.max(1)[owners] > NEVER / 2).cast()
    starts = np.pad(known.starts, (0, RANKED))
    places = graph.where(real > 0, (table.argmax(1).cast() + starts)[owners], -1).whole()

    twins = [graph.of(np.zeros((RANKED, RANKED, 1)))] * len(VIEWS)
    for view in views:
        centres = graph.of(unit(known.centres(view, looks)))[places]
        twins[VIEWS.index(view)] = (centres @ centres.transpose(1, 0)).to("Unsqueeze", [2])
    evidence = {
        "cosines": cosines[places],
        "present": graph.of(present)[places] * real.reshape(-1, 1),
        "twins": graph.concat(*twins, axis=2),
        "looks": graph.of(known.traits)[places],
        "traits": graph.join(*traits),
    }
    batch = {name: each.to("Unsqueeze", [0]) for name, each in evidence.items()}
    chances = run_head(RULE, **batch)["chances"][0] * real
    if known.ranker:
        chosen, best = _chosen(known, views, places, real), chances.argmax()
        slots, pair = graph.count(RANKED), graph.join(best.cast(), chosen.cast())
        swapped = slots.equals(pair[0]) | slots.equals(pair[1])
        chances = chances[graph.where(swapped, pair.sum() - slots, slots).whole()]
    classes = graph.count(len(known.names)).reshape(-1, 1)
    scores = (classes.equals(owners.cast()).cast() * chances).sum(1)
    return scores if known.lessons.all() else _corrected(known, scores, cosines, present, allowed)


def _cosines(panel: Panel, view: str, features: Tensor) -> Tensor:
    learner, column = cast(Dyson, panel.learners[view]), features.reshape(-1, 1)
    products = learner.formula().weights[panel.columns[view]] @ column
    return (products / (learner.whitening() @ column).norm()).clip(-1, 1)


def _by_class(known: Knowledge, values: Tensor) -> Tensor:
    """Lay values [L] out with a row for each class, and `RANKED` spare. Gaps hold `NEVER`."""
    table = np.full((len(known.names) + RANKED, np.bincount(known.owners).max()), -1)
    looks = np.arange(len(known.keys))
    table[known.owners, looks - known.starts[known.owners]] = looks
    return values.graph.join(values, NEVER)[table]


def _chosen(known: Knowledge, views: Views, places: Tensor, real: Tensor) -> Tensor:
    """Return which of the shortlisted looks the user's own choice of learner prefers."""
    graph, ranker, ranks = real.graph, cast(Panel, known.ranker), NEVER * (1 - real)
    for view in sorted(views.keys() & {OBJECT, SCENE}):
        formula, features = ranker.learners[view].formula(), views[view]
        lifted = features if formula.lift is None else (formula.lift @ features).to("Relu")
        scores = formula.weights @ lifted + formula.offsets
        if formula.squares:
            terms = formula.squares[0] @ features - formula.squares[1]
            scores += terms.part(0, 1).sum(1) + (terms * terms).part(1).sum(1)
        scores = scores[ranker.columns[view]][places] * real
        scores = (scores - scores.sum() / real.sum()) * real
        unfit = (ranker.columns[view] < 0) | ((known.traits[:, 0] > 0) & (view == SCENE))
        ranks += scores / scores.norm() * (1 - (graph.of(unfit)[places] * real).max())
    return ranks.argmax()


def _corrected(
    known: Knowledge, scores: Tensor, cosines: Tensor, present: np.ndarray, allowed: np.ndarray
) -> Tensor:
    """As `edge.score.corrections`."""
    graph, views, count = scores.graph, np.array(VIEWS), len(known.names)
    counted = np.isin(views, (OBJECT, COLOUR)) | ((views == SCENE) & ~known.lessons[:, None])
    near = 1 - ((1 - cosines) * (present * counted / (1 + (views == COLOUR)))).max(1)
    denial = np.isin(np.arange(len(known.keys)), known.denials)
    capped = graph.least(near, np.where(known.lessons, rules.DENIED, 1))
    against, taught = (_by_class(known, capped + NEVER * out).max(1) for out in (~denial, denial))
    heeded = (against < taught).cast().part(0, count)
    scores *= heeded
    if not len(places := known.corrections):
        return scores
    distances = 1 - near + rules.JITTER
    lesson = graph.least((distances - NEVER * ~(known.lessons & allowed)).min(), 2)
    own = distances[places]
    claims = own <= graph.most(known.reaches[places], rules.NEARER * lesson)
    claims &= (near[places] >= rules.SAME_VIEW) & (heeded[known.owners[places]] > 0)
    votes = (claims & (own <= rules.TIE * graph.where(claims, own, 2).min())).cast()
    owner = graph.of(known.owners[places])[votes.argmax()]
    top = scores[owner.whole()].clip(rules.RULED)
    ruled = graph.where(graph.count(count).equals(owner), top, graph.least(scores, 1 - top))
    return graph.where(votes.max() > 0, ruled, scores)
