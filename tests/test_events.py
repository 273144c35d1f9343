from edge.events import KEPT, Journal, Presence
from edge.results import Detection, Prediction


def frame(*objects):
    """Each object is a name, a track and where its left side is."""
    found = tuple(Detection(name, 0.9, (x, 0, x + 50, 50), track) for name, track, x in objects)
    return Prediction(found[0].label if found else None, objects=found)


def told(frames, presence=None):
    presence = presence or Presence()
    return [
        (step, event["event"], event["name"], event["track"], event.get("reason"))
        for step, prediction in enumerate(frames)
        for event in presence.update(prediction, lambda box: box, step * 0.101)
    ]


def events(labels):
    """One letter for each tenth of a second; a space is "unknown". No track or place holds."""
    frames = [
        frame() if label == " " else frame((label, step + 1, 100 * step))
        for step, label in enumerate(labels)
    ]
    return [(step, kind, name, reason) for step, kind, name, _, reason in told(frames)]


def test_each_object_appears_and_leaves_on_its_own():
    presence, bolts = Presence(), [("bolt", 1, 0), ("bolt", 2, 100)]
    frames = [frame(*bolts)] * 4 + [frame(("nut", 3, 200), bolts[1])] * 11
    assert told(frames, presence) == [
        (2, "appeared", "bolt", 1, None),
        (2, "appeared", "bolt", 2, None),
        (6, "appeared", "nut", 3, None),
        (13, "left", "bolt", 1, "gone"),
    ]
    assert (presence.name, presence.present) == ("nut", {2: "bolt", 3: "nut"})
    assert sorted(event["track"] for event in presence.leave("stopped")) == [2, 3]
    assert (presence.name, presence.present) == (None, {})


def test_a_new_number_in_the_same_place_is_the_same_object():
    cup = "cup", 1, 300
    frames = (
        [frame(cup, ("bolt", 2, 0))] * 3 + [frame(cup)] * 5 + [frame(cup, ("bolt", 7, 10))] * 15
    )
    assert told(frames + [frame(cup)] * 10)[2:] == [(32, "left", "bolt", 2, "gone")]


def test_among_several_only_the_object_in_that_place_is_replaced():
    frames = [frame(("a", 1, 0), ("b", 2, 100))] * 3 + [frame(("c", 3, 105))] * 3
    assert told(frames)[2:] == [(5, "left", "b", 2, "replaced"), (5, "appeared", "c", 3, None)]


def test_no_two_objects_share_a_number_when_tracks_are_numbered_afresh():
    presence = Presence()
    told([frame(("a", 1, 0))] * 3 + [frame(("b", 1, 200), ("a", 2, 0))] * 3, presence)
    assert presence.present == {1: "a", 2: "b"}


def test_a_box_is_given_in_the_original_picture():
    presence, doubled = Presence(), lambda box: tuple(2 * side for side in box)
    presence.update(frame(("a", 4, 10)), doubled, 0)
    assert presence.update(frame(("a", 4, 10)), doubled, 1) == [
        {"event": "appeared", "name": "a", "score": 0.9, "box": (20, 0, 120, 100), "track": 4}
    ]


def test_a_flicker_is_no_event_and_a_short_gap_is_no_departure():
    assert events("a b  aaaa    ab aaa" + " " * 12) == [
        (7, "appeared", "a", None),
        (28, "left", "a", "gone"),
    ]


def test_one_object_leaves_before_the_next_appears():
    assert events("aaabbb")[1:] == [(5, "left", "a", "replaced"), (5, "appeared", "b", None)]


def test_the_journal_is_bounded_and_each_reader_keeps_its_place():
    journal = Journal("bench")
    journal.add([{"event": "camera_lost"}] * (KEPT + 5))
    assert [event["id"] for event in journal.after(KEPT + 3)] == [KEPT + 4, KEPT + 5]
    assert len(journal.after(0)) == KEPT
    journal.close()
    assert journal.after(KEPT + 5, timeout=None) == []
