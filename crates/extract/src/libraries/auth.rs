//! Packages that ask a caller for a credential: Passport, and the middleware that does one scheme.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::eval::{Call, Foreign, Package, Site, Value};
use crate::exchange::{Credential, Place, Tracer};

/// A package, the function of it that makes a guard (empty for any), and what that takes, if it is known.
const GUARDS: &[(&str, &str, &[Credential<'static>])] = &[
    ("express-basic-auth", "", &[Credential::Basic]),
    ("express-oauth2-jwt-bearer", "auth", &[Credential::Bearer]),
    ("express-openid-connect", "requiresAuth", &[]),
    ("connect-ensure-login", "ensureLoggedIn", &[]),
    ("@clerk/express", "requireAuth", &[]),
    ("@clerk/clerk-sdk-node", "ClerkExpressRequireAuth", &[]),
    ("keycloak-connect", "protect", &[Credential::Bearer]),
];

pub struct Auth<'a> {
    cx: &'a Tracer<'a>,
    /// Passport's strategies by name: the class of each, and its options.
    strategies: RefCell<FxHashMap<&'a str, (&'a Foreign<'a>, Value<'a>)>>,
}

impl<'a> Auth<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { cx, strategies: RefCell::default() }
    }

    fn register(&self, name: Value<'a>, class: &'a Foreign<'a>, options: Value<'a>) {
        let usual = match class.package {
            "passport-http" => "basic",
            "passport-http-bearer" => "bearer",
            other => other.trim_start_matches("passport-").split('-').next().unwrap_or(other),
        };
        self.strategies.borrow_mut().insert(name.as_str().unwrap_or(usual), (class, options));
    }

    /// Tries each of the strategies that `names` lists, and says whether the request may get through.
    fn authenticate(&self, names: Value<'a>, request: Value<'a>, site: Site<'a>) -> bool {
        let cx = self.cx;
        let mut names = cx.listed(names);
        if names.is_empty() {
            // The default strategy is named in a module's options, and is nearly always the only one.
            let known: Vec<_> = self.strategies.borrow().keys().map(|name| Value::Str(name)).collect();
            names.push(if let [only] = known[..] { only } else { Value::Unknown });
        }
        names.into_iter().filter(|name| self.try_strategy(name.as_str().unwrap_or(""), request, site)).count() > 0
    }

    fn try_strategy(&self, name: &str, request: Value<'a>, site: Site<'a>) -> bool {
        let cx = self.cx;
        let registered = self.strategies.borrow().get(name).copied();
        let (package, options) = registered.map_or(("", Value::Undefined), |(class, options)| (class.package, options));
        match (package, name) {
            ("passport-jwt", _) => self.extract(cx.option(options, "jwtFromRequest"), request, site),
            ("passport-http-bearer", _) | ("", "jwt" | "bearer") => cx.authenticate(&[Credential::Bearer], site),
            ("passport-http", _) | ("", "basic") => cx.authenticate(&[Credential::Basic], site),
            ("passport-headerapikey", _) => {
                cx.authenticate(cx.option(options, "header").as_str().map(Credential::Header).as_slice(), site)
            }
            ("passport-local", _) | ("", "local") => {
                for (option, usual) in [("usernameField", "username"), ("passwordField", "password")] {
                    let field = cx.option(options, option).as_str().unwrap_or(usual);
                    cx.require(Place::Json, Some(field), crate::eval::schema::Schema::STRING, site);
                }
                true
            }
            // These begin or finish a sign-in elsewhere, or refuse nobody.
            _ if ["anonymous", "session"].contains(&name) || !cx.option(options, "callbackURL").is_nullish() => true,
            _ => cx.authenticate(&[], site),
        }
    }

    /// Takes a token from the request as `extractor` says.
    fn extract(&self, extractor: Value<'a>, request: Value<'a>, site: Site<'a>) -> bool {
        let cx = self.cx;
        let credential = match extractor {
            Value::Foreign(made) => match (made.name, made.arg(0)) {
                ("fromAuthHeaderAsBearerToken", _) => Some(Credential::Bearer),
                ("fromAuthHeaderWithScheme", Value::Str(scheme)) if scheme.eq_ignore_ascii_case("bearer") => {
                    Some(Credential::Bearer)
                }
                ("fromAuthHeaderWithScheme", _) => Some(Credential::AUTHORIZATION),
                ("fromHeader", Value::Str(name)) => Some(Credential::Header(name)),
                ("fromUrlQueryParameter", Value::Str(name)) => Some(Credential::Query(name)),
                ("fromExtractors", all) => {
                    return cx.listed(all).into_iter().filter(|it| self.extract(*it, request, site)).count() > 0;
                }
                _ => None,
            },
            Value::Function(_) => {
                cx.authenticate(&[], site);
                return cx.call(extractor, &Call::at(site, [request])).truthiness() != Some(false);
            }
            _ => None,
        };
        cx.authenticate(credential.as_slice(), site)
    }

    /// Middleware that passes the request on if `admits` it.
    fn guard(&self, name: &'a str, admits: impl Fn(&Call<'a>) -> bool + Copy + 'a) -> Value<'a> {
        let cx = self.cx;
        cx.named_function(name, move |call| {
            if admits(call) { cx.call(call.arg(2), &Call::at(call.site, [])) } else { Value::Undefined }
        })
    }
}

impl<'a> Package<'a> for Auth<'a> {
    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        let last = call.args.last().copied().unwrap_or(Value::Undefined);
        match (callee.package, callee.name) {
            ("", _) => None,
            ("passport", "use") if let Value::Foreign(strategy) = last => {
                self.register(first, strategy, strategy.arg(0));
                None
            }
            ("passport", "authenticate") if matches!(last, Value::Function(_)) => Some(cx.function(move |call| {
                let user =
                    if self.authenticate(first, call.arg(0), site) { Value::Unknown } else { Value::Bool(false) };
                cx.call(last, &Call::at(site, [Value::Null, user, Value::Undefined]))
            })),
            ("passport", "authenticate") => {
                Some(self.guard("passport.authenticate", move |call| self.authenticate(first, call.arg(0), site)))
            }
            ("express-jwt", _) if callee.args.is_none() => {
                let is_optional = cx.option(first, "credentialsRequired").is_same(Value::Bool(false));
                let guard = self.guard("expressjwt", move |call| match cx.option(first, "getToken") {
                    _ if is_optional => true,
                    own @ Value::Function(_) => self.extract(own, call.arg(0), site),
                    _ => cx.authenticate(&[Credential::Bearer], site),
                });
                Some(guard)
            }
            ("express-session" | "cookie-session", _) if callee.args.is_none() && callee.is_main() => {
                let usual = if callee.package == "express-session" { "connect.sid" } else { "session" };
                let name = [cx.option(first, "name"), cx.option(first, "key")].into_iter().find(|it| !it.is_nullish());
                let cookie = Credential::Cookie(name.map_or(Some(usual), Value::as_str)?);
                Some(self.guard(callee.package, move |_| {
                    cx.present_credential(cookie, site);
                    true
                }))
            }
            ("basic-auth", _) if cx.now().serving => {
                Some(if cx.present_credential(Credential::Basic, site) { Value::Unknown } else { Value::Undefined })
            }
            (package, name) => {
                let is_it = |it: &&(&str, &str, _)| {
                    it.0 == package && (it.1 == name || it.1.is_empty() && callee.args.is_none())
                };
                let &(_, _, credentials) = GUARDS.iter().find(is_it)?;
                Some(
                    self.guard(if callee.is_main() { package } else { name }, move |_| {
                        cx.authenticate(credentials, site)
                    }),
                )
            }
        }
    }

    /// Every package that verifies a token throws when it is given none.
    fn unseen_call(&'a self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let is_check = matches!(name, "verify" | "verifyAsync" | "jwtVerify" | "verifyIdToken" | "verifyToken");
        let has_callback = matches!(call.args.last(), Some(Value::Function(_)));
        if is_check && !has_callback && !call.args.is_empty() && call.arg(0).truthiness() == Some(false) {
            self.cx.unwind();
        }
        None
    }

    /// The classes that `@nestjs/passport` makes.
    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site) = (self.cx, call.site);
        match (class.package, class.name, class.arg(0)) {
            ("@nestjs/passport", "PassportStrategy", Value::Foreign(strategy)) => {
                self.register(class.arg(1), strategy, call.arg(0));
                None
            }
            ("@nestjs/passport", "AuthGuard", names) => {
                let can_activate = cx.function(move |call| {
                    let nothing = Call::at(site, []);
                    let request =
                        cx.call_method(cx.call_method(call.arg(0), "switchToHttp", &nothing), "getRequest", &nothing);
                    Value::answer((!self.authenticate(names, request, site)).then_some(false))
                });
                Some(cx.open_object([("canActivate", can_activate)]))
            }
            _ => None,
        }
    }
}
