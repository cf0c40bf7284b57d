"""Fits a FastMCP server's tools to OpenAI's strict mode, and checks two calls of a model's."""

import asyncio
from typing import Annotated

from fastmcp import Client, FastMCP
from pydantic import Field
from toolshape_host import Toolset, Toolshape

server = FastMCP("pantry")


@server.tool
def restock(amounts: dict[str, Annotated[int, Field(ge=1)]], shelf: str = "top") -> str:
    """Puts goods on a shelf."""
    return f"{sum(amounts.values())} on the {shelf} shelf"


async def main(toolshape: Toolshape) -> None:
    async with Client(server) as client:
        listed = await client.list_tools()
        tools = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in listed]
        toolset = Toolset(toolshape, tools, target="openai-strict")
        print("The model must write:", toolset.tools[0]["inputSchema"]["required"])

        for amount in (3, 0):
            # Strict mode has no maps and no optional properties, so a model writes this.
            written = {"amounts": [{"key": "rice", "value": amount}], "shelf": None}
            call = toolset.call("restock", written)
            if call["ok"]:
                result = await client.call_tool(call["name"], call["arguments"])
                print("The server got", call["arguments"], "and said:", result.data)
            else:
                print("The model is told:", call["result"]["content"][0]["text"])
        toolset.close()


if __name__ == "__main__":
    asyncio.run(main(Toolshape()))
