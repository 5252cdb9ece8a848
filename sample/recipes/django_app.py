"""A Django REST framework app in one file, with tokens and sessions. Run it with the address to listen on.

The one user is ann, whose password is wax-and-honey. Its data lasts until it stops.
"""

import secrets
import sys
import tempfile

import django
from django.conf import settings
from django.core.management import call_command
from django.urls import include, path

folder = tempfile.TemporaryDirectory()
settings.configure(
    SECRET_KEY=secrets.token_urlsafe(),
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder.name}/data.sqlite"}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    INSTALLED_APPS=[
        "django.contrib.auth",
        "django.contrib.contenttypes",
        "django.contrib.sessions",
        "rest_framework",
        "rest_framework.authtoken",
        "drf_spectacular",
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    REST_FRAMEWORK={
        "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
        "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
        "DEFAULT_AUTHENTICATION_CLASSES": [
            "rest_framework.authentication.TokenAuthentication",
            "rest_framework.authentication.SessionAuthentication",
        ],
    },
)
django.setup()

# These can be imported only once Django is set up.
from django.contrib.auth.models import Group, User
from drf_spectacular.views import SpectacularAPIView
from rest_framework import routers, serializers, viewsets
from rest_framework.authtoken.models import Token
from rest_framework.authtoken.views import obtain_auth_token


class GroupSerializer(serializers.ModelSerializer):
    class Meta:
        model = Group
        fields = ("id", "name")


class GroupViewSet(viewsets.ModelViewSet):
    queryset = Group.objects.all()
    serializer_class = GroupSerializer


router = routers.SimpleRouter()
router.register("groups", GroupViewSet)
urlpatterns = [
    path("api/", include(router.urls)),
    path("api/schema/", SpectacularAPIView.as_view()),
    path("api/token/", obtain_auth_token),
    path("api-auth/", include("rest_framework.urls")),
]

if __name__ == "__main__":
    call_command("migrate", verbosity=0)
    ann = User.objects.create_user("ann", password="wax-and-honey")
    Token.objects.create(user=ann, key="made-up-token-of-ann")
    Group.objects.create(name="beekeepers")
    call_command("runserver", sys.argv[1], use_reloader=False)
