"""Routes that answer as other services do, so that their clients work unchanged."""

from tonemeter.service.compat import azure, comprehend, huggingface

SERVICES = azure, comprehend, huggingface
ROUTES = [route for service in SERVICES for route in service.router.routes]
DIALECTS = {service.router.prefix: service.DIALECT for service in SERVICES}
