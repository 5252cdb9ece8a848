"""A FastAPI app with the password flow of its tutorial. The one user is ann, whose password is wax-and-honey."""

import secrets
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException
from fastapi.security import OAuth2PasswordBearer, OAuth2PasswordRequestForm
from pydantic import BaseModel

app = FastAPI(title="Notes")
bearer = OAuth2PasswordBearer(tokenUrl="token")
tokens: set[str] = set()


class Note(BaseModel):
    text: str


notes = [Note(text="Order more frames")]


def signed_in(token: Annotated[str, Depends(bearer)]) -> None:
    if token not in tokens:
        raise HTTPException(401, "Invalid token", {"WWW-Authenticate": "Bearer"})


@app.post("/token")
def log_in(form: Annotated[OAuth2PasswordRequestForm, Depends()]) -> dict[str, str]:
    if (form.username, form.password) != ("ann", "wax-and-honey"):
        raise HTTPException(401, "Incorrect username or password")
    tokens.add(token := secrets.token_urlsafe())
    return {"access_token": token, "token_type": "bearer"}


@app.get("/notes", dependencies=[Depends(signed_in)])
def list_notes() -> list[Note]:
    return notes


@app.post("/notes", status_code=201, dependencies=[Depends(signed_in)])
def add_note(note: Note) -> Note:
    notes.append(note)
    return note
