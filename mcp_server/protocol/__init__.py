"""The MCP server: tools, resources and prompts, over stdio or HTTP."""

from pydantic import BaseModel

# The SDK defines hundreds of models, and a server uses a few. Each is then built on first use.
BaseModel.model_config["defer_build"] = True
