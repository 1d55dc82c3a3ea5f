"""One conversation: what joins it, and the model's reply."""

import asyncio
import time
from contextlib import aclosing
from dataclasses import replace

from host_app.domain.conversation import Ending, Entry, Inserted, Reply, Typed, messages_of
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import LineError, SlashdeskError
from host_app.domain.event import Event
from host_app.domain.expansion import Approved
from host_app.domain.text import excerpt
from host_app.models.facade import Models
from host_app.safety.hidden import one_line
from host_app.safety.secrets import REDACTED, is_secret_name, redact
from host_app.store.history import History

CONTINUE = "Continue."


class Chat:
    def __init__(self, history: History, models: Models, chat_id: int | None = None, title: str = "") -> None:
        self.changed: Event[[]] = Event()
        self.stored: Event[[]] = Event()
        self.id = chat_id
        self.title = title
        self.entries: list[Entry] = history.entries(chat_id) if chat_id else []
        self._history = history
        self._models = models
        self._replying: asyncio.Task[None] | None = None

    @property
    def endpoint(self) -> Endpoint | None:
        return self._models.endpoint

    @property
    def is_replying(self) -> bool:
        return self._replying is not None

    def check_idle(self) -> None:
        if self._replying:
            raise LineError("A reply is still coming. Wait for it, or stop it with Esc.")

    def say(self, text: str) -> None:
        self.check_idle()
        self._append(Typed(text), text)
        self.reply()

    def insert(self, approved: Approved) -> None:
        """The only way for a server's text into a conversation."""
        self.check_idle()
        command, values = approved.call.command, approved.call.values
        arguments = {name: REDACTED if is_secret_name(name) else redact(value) for name, value in values.items()}
        entry = Inserted(
            command.word,
            command.server,
            arguments,
            approved.messages,
            approved.findings,
            time.time(),
            approved.by_grant,
        )
        subject = next((arguments[a.name] for a in command.arguments if arguments.get(a.name)), "")
        self._append(entry, f"{command.title or command.name}{': ' if subject else ''}{subject[:400]}")
        if approved.send:
            self.reply()

    def reply(self) -> None:
        """Does nothing without a model: the view then says how to connect one."""
        if endpoint := self.endpoint:
            messages = [message for entry in self.entries for message in messages_of(entry)]
            if messages[-1].role == "assistant":
                self._append(Typed(CONTINUE, by_host=True))
            row = self._append(Reply("", endpoint.model, "interrupted"))
            self._replying = asyncio.create_task(self._stream(endpoint, row))
            self._show(Reply("", endpoint.model))

    async def stop(self) -> None:
        if task := self._replying:
            await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])

    async def _stream(self, endpoint: Endpoint, row: int) -> None:
        reply = Reply("", endpoint.model)
        messages = [message for entry in self.entries for message in messages_of(entry)]
        ending: Ending = "stopped"
        try:
            async with aclosing(self._models.stream(endpoint, messages)) as stream:
                async for text in stream:
                    self._show(reply := replace(reply, text=reply.text + text))
            ending = "complete"
        except SlashdeskError as error:
            ending, reply = "failed", replace(reply, error=one_line(redact(str(error))))
        finally:
            self._replying = None
            self._show(reply := replace(reply, ending=ending))
            self._history.replace(row, reply)

    def _show(self, entry: Entry) -> None:
        self.entries[-1] = entry
        self.changed.emit()

    def _append(self, entry: Entry, title: str = "") -> int:
        title = self.title or excerpt(one_line(redact(title[:1000])), 60)
        self.id, row = self._history.append(self.id, title, entry)
        self.title = title
        self.entries.append(entry)
        self.changed.emit()
        self.stored.emit()
        return row
