#include "services/ingest/directory/directory.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <ldap.h>

#include "common/base/calendar.h"
#include "common/base/status.h"
#include "services/ingest/client/credential.h"
#include "services/ingest/directory/socket_deadline.h"

namespace daybook::ingest {
namespace {

struct LdapLogin {
  // Both are empty for an anonymous one.
  std::string dn;
  std::string password;
};

absl::string_view LdapRemedy(int code) {
  switch (code) {
    case LDAP_SIZELIMIT_EXCEEDED:
    case LDAP_ADMINLIMIT_EXCEEDED:
    case LDAP_TIMELIMIT_EXCEEDED:
      return "the count would be too low, so raise the server's limit for this bind (slapd: "
             "size.prtotal=unlimited), or lower sources.directory.page_size";
    case LDAP_TIMEOUT:
      return "check the server, or raise sources.directory.timeout_seconds";
    case LDAP_INVALID_CREDENTIALS:
    case LDAP_INAPPROPRIATE_AUTH:
    case LDAP_INSUFFICIENT_ACCESS:
    case LDAP_UNWILLING_TO_PERFORM:
      return "check sources.directory.bind_dn and bind_password_file";
    case LDAP_CONFIDENTIALITY_REQUIRED:
    case LDAP_STRONG_AUTH_REQUIRED:
      return "use an ldaps:// URI, or set sources.directory.start_tls";
    case LDAP_NO_SUCH_OBJECT:
    case LDAP_INVALID_DN_SYNTAX:
    case LDAP_REFERRAL:
      return "check the base DNs and bind_dn under sources.directory";
    case LDAP_FILTER_ERROR:
      return "check sources.directory.user_filter and group_filter";
    default:
      return "check sources.directory.ldap_uri, that the server runs and, with TLS, that its "
             "certificate has that name and comes from ca_file";
  }
}

// All its work must fit `timeout_seconds`. Over TLS the server's certificate must be valid.
class LdapSession {
 public:
  explicit LdapSession(const DirectoryConfig& config)
      : page_size_(config.page_size), deadline_(Now() + config.timeout_seconds) {}
  LdapSession(const LdapSession&) = delete;
  ~LdapSession() {
    if (handle_ != nullptr) ldap_unbind_ext_s(handle_, nullptr, nullptr);
  }

  absl::Status Bind(const DirectoryConfig& config, LdapLogin login) {
    RETURN_IF_ERROR(Check(ldap_initialize(&handle_, config.ldap_uri.c_str())));
    const int version = LDAP_VERSION3;
    const timeval patience = TimeLeft();
    Set(LDAP_OPT_PROTOCOL_VERSION, &version);
    // Following one would send the password to another server.
    Set(LDAP_OPT_REFERRALS, LDAP_OPT_OFF);
    Set(LDAP_OPT_RESTART, LDAP_OPT_ON);
    Set(LDAP_OPT_NETWORK_TIMEOUT, &patience);
    Set(LDAP_OPT_TIMEOUT, &patience);
    Set(LDAP_OPT_CONNECT_CB, &callbacks_);
    RETURN_IF_ERROR(RequireCertificate(config.ca_file));
    if (config.start_tls) RETURN_IF_ERROR(Check(ldap_start_tls_s(handle_, nullptr, nullptr)));
    berval password{login.password.size(), login.password.data()};
    return Check(ldap_sasl_bind_s(handle_, login.dn.c_str(), LDAP_SASL_SIMPLE, &password, nullptr,
                                  nullptr, nullptr));
  }

  // The entries under `base` that match. It asks for no attribute, and never looks at an entry. An
  // answer that a limit of the server cut short is an error.
  absl::StatusOr<int64_t> Count(const std::string& base, const std::string& filter) {
    int64_t count = 0;
    std::string cookie;
    do {
      ASSIGN_OR_RETURN(const int64_t entries, CountPage(base, filter, cookie));
      count += entries;
    } while (!cookie.empty());
    return count;
  }

 private:
  // Counts the page that `cookie` stands for, and leaves it empty after the last.
  absl::StatusOr<int64_t> CountPage(const std::string& base, const std::string& filter,
                                    std::string& cookie) {
    if (Now() > deadline_) return Check(LDAP_TIMEOUT);
    berval place{cookie.size(), cookie.data()};
    std::array<LDAPControl*, 2> controls{};
    RETURN_IF_ERROR(Check(ldap_create_page_control(handle_, static_cast<ber_int_t>(page_size_),
                                                   &place, 0, controls.data())));
    std::string no_attributes = LDAP_NO_ATTRS;
    std::array<char*, 2> attributes{no_attributes.data()};
    timeval patience = TimeLeft();
    LDAPMessage* page = nullptr;
    const absl::Cleanup free = [&] {
      ldap_control_free(controls[0]);
      ldap_msgfree(page);
    };
    RETURN_IF_ERROR(Check(ldap_search_ext_s(handle_, base.c_str(), LDAP_SCOPE_SUBTREE,
                                            filter.c_str(), attributes.data(), 1, controls.data(),
                                            nullptr, &patience, 0, &page)));
    ASSIGN_OR_RETURN(cookie, NextCookie(page));
    const int entries = ldap_count_entries(handle_, page);
    if (entries < 0) return Check(LDAP_DECODING_ERROR);
    return entries;
  }

  // libldap's own timeouts cover neither a TLS handshake nor a message that stops halfway.
  static int Connected(LDAP*, Sockbuf* buffer, LDAPURLDesc*, sockaddr*, ldap_conncb* callbacks) {
    LdapSession& self = *static_cast<LdapSession*>(callbacks->lc_arg);
    int socket = -1;
    ber_sockbuf_ctrl(buffer, LBER_SB_OPT_GET_FD, &socket);
    self.socket_deadline_.emplace(socket, self.TimeLeft().tv_sec);
    return 0;
  }

  void Set(int option, const void* value) { ldap_set_option(handle_, option, value); }

  timeval TimeLeft() const { return {std::max<int64_t>(1, deadline_ - Now()), 0}; }

  absl::Status Check(int code) const {
    if (code == LDAP_SUCCESS) return absl::OkStatus();
    if (Now() >= deadline_) code = LDAP_TIMEOUT;
    return Failure(ldap_err2string(code), "; ", LdapRemedy(code));
  }

  absl::Status RequireCertificate(const std::string& ca_file) {
    const int demand = LDAP_OPT_X_TLS_DEMAND;
    Set(LDAP_OPT_X_TLS_REQUIRE_CERT, &demand);
    // Without a context of its own, the session uses the global one. That has the authorities of
    // ldap.conf, which may also have turned the check off.
    ldap_set_option(nullptr, LDAP_OPT_X_TLS_REQUIRE_CERT, &demand);
    if (ca_file.empty()) return absl::OkStatus();
    Set(LDAP_OPT_X_TLS_CACERTFILE, ca_file.c_str());
    const int as_client = 0;
    if (ldap_set_option(handle_, LDAP_OPT_X_TLS_NEWCTX, &as_client) != LDAP_OPT_SUCCESS) {
      return Failure("cannot read certificates from ", ca_file,
                     "; check sources.directory.ca_file");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> NextCookie(LDAPMessage* page) {
    LDAPControl** controls = nullptr;
    berval cookie{};
    const absl::Cleanup free = [&] {
      ldap_controls_free(controls);
      ldap_memfree(cookie.bv_val);
    };
    RETURN_IF_ERROR(
        Check(ldap_parse_result(handle_, page, nullptr, nullptr, nullptr, nullptr, &controls, 0)));
    LDAPControl* paging = ldap_control_find(LDAP_CONTROL_PAGEDRESULTS, controls, nullptr);
    if (paging == nullptr) return "";
    ber_int_t estimate = 0;
    RETURN_IF_ERROR(Check(ldap_parse_pageresponse_control(handle_, paging, &estimate, &cookie)));
    return cookie.bv_len == 0 ? "" : std::string(cookie.bv_val, cookie.bv_len);
  }

  int64_t page_size_;
  Instant deadline_;
  ldap_conncb callbacks_{&Connected, [](LDAP*, Sockbuf*, ldap_conncb*) {}, this};
  std::optional<SocketDeadline> socket_deadline_;
  LDAP* handle_ = nullptr;
};

std::string FromEnvironment(const char* name) {
  return std::string(absl::NullSafeStringView(std::getenv(name)));
}

absl::StatusOr<LdapLogin> LoginOf(const DirectoryConfig& config) {
  LdapLogin login{config.bind_dn.empty() ? FromEnvironment("DAYBOOK_LDAP_BIND_DN") : config.bind_dn,
                  FromEnvironment("DAYBOOK_LDAP_BIND_PW")};
  if (!config.bind_password_file.empty()) {
    ASSIGN_OR_RETURN(login.password,
                     ReadCredential(config.bind_password_file, "bind_password_file"));
  }
  // Servers take a name without a password as anonymous, and then show fewer entries.
  if (login.dn.empty() != login.password.empty()) {
    return Failure(
        "a bind needs a name and a password; set both sources.directory.bind_dn and "
        "bind_password_file, or neither");
  }
  return login;
}

absl::StatusOr<int64_t> CountSome(LdapSession& session, absl::string_view kind,
                                  const std::string& base, const std::string& filter) {
  ASSIGN_OR_RETURN(const int64_t count,
                   At(absl::StrCat("counting ", kind, "s"), session.Count(base, filter)));
  if (count == 0) {
    return Failure("no ", kind, " matches; check sources.directory.", kind, "_base_dn and ", kind,
                   "_filter, and that this bind may read the entries");
  }
  return count;
}

absl::Status CountAll(const DirectoryConfig& config, DirectoryReading& reading) {
  if (config.ldap_uri.empty() || config.user_base_dn.empty()) {
    return Failure("no server or base is named; set sources.directory.ldap_uri and base_dn");
  }
  ASSIGN_OR_RETURN(const LdapLogin login, LoginOf(config));
  reading.password_in_clear = !login.password.empty() && !config.start_tls &&
                              absl::StartsWithIgnoreCase(config.ldap_uri, "ldap://");
  LdapSession session(config);
  RETURN_IF_ERROR(session.Bind(config, login));
  ASSIGN_OR_RETURN(const int64_t accounts,
                   CountSome(session, "user", config.user_base_dn, config.user_filter));
  reading.counts.emplace().set_accounts(accounts);
  if (config.group_base_dn.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t groups,
                   CountSome(session, "group", config.group_base_dn, config.group_filter));
  reading.counts->set_groups(groups);
  return absl::OkStatus();
}

}  // namespace

DirectoryReading ReadDirectory(const DirectoryConfig& config) {
  DirectoryReading reading;
  reading.fault = CountAll(config, reading);
  return reading;
}

}  // namespace daybook::ingest
