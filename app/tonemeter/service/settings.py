"""How a service is set up."""

from msgspec import Struct

from tonemeter.catalog import SHIPPED


class Settings(Struct, frozen=True):
    models: tuple[str, ...] = (SHIPPED,)
    default_model: str | None = None
    api_key: str | None = None
    cors_origins: tuple[str, ...] = ()
    queue_size: int = 8
    body_timeout: float = 30.0
    json_logs: bool = False
    access_log: bool = False
    shared_folder: str | None = None  # for several workers' counts and last good bundles
