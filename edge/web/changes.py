"""The routes that change the memory without the camera, and take changes back."""

from dataclasses import asdict

from fastapi import APIRouter

from edge.live import Live
from edge.web.api import Body, Json, Named


class Rename(Body):
    old: str
    new: str


class Step(Body):
    change: str | None = None


class Purge(Body):
    name: str | None = None


def change_routes(live: Live) -> APIRouter:
    routes, recogniser = APIRouter(prefix="/api"), live.recogniser

    def changed(**extra: str) -> Json:
        live.note_classes()
        return {**extra, "classes": live.state()["classes"]}

    @routes.post("/rename")
    def rename(body: Rename) -> Json:
        live.rename(body.old, body.new)
        return changed()

    @routes.post("/forget")
    def forget(body: Named) -> Json:
        recogniser.forget(body.name)
        return changed()

    @routes.post("/undo")
    def undo(body: Step | None = None) -> Json:
        """Take back the latest change. Given its id as `change`, refuse to take any other."""
        return changed(undone=recogniser.undo(body.change if body else None))

    @routes.post("/redo")
    def redo(body: Step | None = None) -> Json:
        """Make the change last undone again. Given its id as `change`, refuse any other."""
        return changed(redone=recogniser.redo(body.change if body else None))

    @routes.get("/history")
    def history() -> Json:
        """The latest changes, and what was removed."""
        return asdict(recogniser.history())

    @routes.post("/restore")
    def restore(body: Named) -> Json:
        """Bring back what was last removed under a name."""
        recogniser.restore(body.name)
        return changed()

    @routes.post("/purge")
    def purge(body: Purge | None = None) -> Json:
        """Erase for good what was removed under a name or, with no name, all that was removed."""
        recogniser.purge(body.name if body else None)
        return changed()

    return routes
