"""Setups to start from: some that come with Pinion, and the user's own, which all workspaces share."""

from dataclasses import asdict, dataclass, field

from app.schema import About, described
from app.setup import Binding, Group, Profile, Setup, TaskDefinition, check_name
from app.shapes import ShapeError, shaped
from app.storage import Record, Storage


@dataclass(frozen=True)
class PresetName:
    name: str = described("", About("Name"))
    description: str = described("", About("Description"))

    def __post_init__(self) -> None:
        check_name(self.name)


@dataclass(frozen=True)
class Preset(PresetName):
    setup: Setup = field(default_factory=Setup)


BUILT_IN = (
    Preset("Standard", "Home, and nothing else set up."),
    Preset(
        "Python",
        "Files and a terminal, a Python prompt as a profile, and a task that runs the tests.",
        Setup(
            startup_panels=["files", "home", "terminal"],
            profiles=[Profile("Python", "code", "python")],
            tasks=[TaskDefinition("Tests", "python -m unittest discover")],
            groups=[Group("Test", ["files"], ["Tests"])],
        ),
    ),
    Preset(
        "Agent",
        "The agent beside your files and a terminal, with the pet.",
        Setup(startup_panels=["files", "home", "terminal", "agent"], pet=True),
    ),
    Preset("Talk", "Opens on the deck every time.", Setup(startup_panels=["deck"], restore_layout=False)),
    Preset(
        "Quarantine",
        "No network, and what a terminal changes at home is gone when it closes.",
        Setup(
            startup_panels=["files", "terminal"],
            task_binds=[Binding("bind", "/home/user", "/home/user", access="copy-on-write")],
            any_origin=False,
        ),
    ),
)


class PresetLibrary:
    def __init__(self, storage: Storage) -> None:
        self._record = Record(storage, "setup-presets", "your presets")

    def own(self) -> list[Preset]:
        return shaped(list[Preset], (self._record.load() or {}).get("presets", []))

    def all(self) -> dict[str, Preset]:
        return {preset.name: preset for preset in [*BUILT_IN, *self.own()]}

    def add(self, preset: Preset) -> None:
        if preset.name in self.all():
            raise ShapeError(f"There is a preset called “{preset.name}” already.")
        self._save([*self.own(), preset])

    def remove(self, name: str) -> None:
        self._save([preset for preset in self.own() if preset.name != name])

    def _save(self, presets: list[Preset]) -> None:
        self._record.save({"presets": [asdict(preset) for preset in presets]})
