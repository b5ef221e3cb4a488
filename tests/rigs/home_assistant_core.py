"""Usage: home_assistant_core.py FOLDER BROKER_PORT

Runs Home Assistant with its MQTT integration alone, and keeps its entities in FOLDER/states.json.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.setup import async_setup_component


async def describe(hass, state):
    described = {"state": state.state}
    if state.domain == "image" and state.state not in ("unknown", "unavailable"):
        picture = await hass.data["image"].get_entity(state.entity_id).async_image()
        described["picture"] = picture.hex()
    return described


async def main(folder, port):
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    (folder / "configuration.yaml").touch()
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    # Its web server opens only when a front end or a full start asks for it.
    assert await async_setup_component(hass, "http", {"http": {"server_host": "127.0.0.1"}})
    hass.set_state(core.CoreState.running)
    flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
    await hass.config_entries.flow.async_configure(
        flow["flow_id"], {"broker": "127.0.0.1", "port": port}
    )
    while True:
        states = {state.name: await describe(hass, state) for state in hass.states.async_all()}
        (folder / "next.json").write_text(json.dumps(states))
        (folder / "next.json").replace(folder / "states.json")
        await asyncio.sleep(0.1)


logging.basicConfig(level=logging.WARNING)
asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2])))
