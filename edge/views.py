"""The ways in which an object is read. Each gives features of unit length."""

OBJECT = "object"
"""The backbone's first network on the object, cut out and laid on grey."""
COLOUR = "colour"
"""A histogram of the object's colours."""
SCENE = "scene"
"""All the backbone's networks on the whole picture. The subject of a picture has it."""
POSE = "pose"
"""The finder's tokens over things and people, and how they lie. The subject has it too."""
CONTEXT = "context"
"""The search's own tokens under the object's mask. An outlined object has it."""
VIEWS = OBJECT, COLOUR, SCENE, POSE, CONTEXT

TOKENS, SKETCH = "tokens", "sketch"
TAILS = {TOKENS: OBJECT, SKETCH: SCENE}
"""Cheap stand-ins for the object view, which give a first opinion. Each is held against the end of
a stored view: the context against the cut-out's tokens, and the backbone's last network alone
against its part of the scene."""

RECIPE = "views"
"""Names these features in a memory. Its object and scene are computed as format 1's were."""
