"""CherryPy's Digest authentication for ann, on the port and with the password that are given."""

import sys

import cherrypy
from cherrypy.lib.auth_digest import get_ha1_dict_plain


class Root:
    @cherrypy.expose
    def hive(self, **fields: str) -> str:
        return f"{cherrypy.request.login} may {cherrypy.request.method} {fields}"


digest = {"on": True, "realm": "yard", "key": "for-nonces", "get_ha1": get_ha1_dict_plain({"ann": sys.argv[2]})}
cherrypy.config.update({"server.socket_port": int(sys.argv[1]), "environment": "production"})
cherrypy.quickstart(Root(), "/", {"/": {f"tools.auth_digest.{name}": value for name, value in digest.items()}})
