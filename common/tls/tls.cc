#include "common/tls/tls.h"

#include <utility>

#include <absl/strings/match.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include "common/base/files.h"
#include "common/base/status.h"
#include "common/rpc/client.h"

namespace daybook {
namespace {

constexpr size_t kLargestPem = size_t{4} << 20;

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using PrivateKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

struct PemTexts {
  std::string cert;
  std::string key;
  std::string ca;
};

Buffer BufferOf(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

// Without this, OpenSSL would ask at the terminal.
int NoPassphrase(char*, int, int, void*) { return -1; }

Certificate ParseCertificate(const std::string& pem) {
  return {PEM_read_bio_X509(BufferOf(pem).get(), nullptr, NoPassphrase, nullptr), X509_free};
}

absl::StatusOr<std::string> ReadPem(absl::string_view flag, const std::string& path) {
  if (path.empty()) {
    return UsageError(flag,
                      " is missing: TCP needs mutual TLS, with --tls-cert, --tls-key and --tls-ca");
  }
  absl::StatusOr<std::string> text = ReadFile(path, kLargestPem);
  if (!text.ok()) return UsageError(flag, " ", text.status().message());
  return text;
}

// gRPC would take bad files in silence, and fail at each handshake.
absl::StatusOr<PemTexts> ReadChecked(const TlsFlags& flags) {
  PemTexts pem;
  ASSIGN_OR_RETURN(pem.cert, ReadPem("--tls-cert", flags.cert));
  ASSIGN_OR_RETURN(pem.key, ReadPem("--tls-key", flags.key));
  ASSIGN_OR_RETURN(pem.ca, ReadPem("--tls-ca", flags.ca));
  const Certificate cert = ParseCertificate(pem.cert);
  const PrivateKey key(
      PEM_read_bio_PrivateKey(BufferOf(pem.key).get(), nullptr, NoPassphrase, nullptr),
      EVP_PKEY_free);
  if (!cert) return UsageError(flags.cert, ": not a certificate in PEM form");
  if (!ParseCertificate(pem.ca)) return UsageError(flags.ca, ": not a certificate in PEM form");
  if (!key) return UsageError(flags.key, ": not a private key in PEM form without a passphrase");
  if (X509_check_private_key(cert.get(), key.get()) != 1) {
    return UsageError(flags.key, ": not the key of the certificate ", flags.cert);
  }
  if (X509_cmp_current_time(X509_get0_notAfter(cert.get())) <= 0) {
    return UsageError(flags.cert, ": the certificate has expired; issue a new one");
  }
  if (X509_cmp_current_time(X509_get0_notBefore(cert.get())) >= 0) {
    return UsageError(flags.cert, ": the certificate is not valid yet; check this machine's clock");
  }
  return pem;
}

}  // namespace

void TlsFlags::AddTo(Flags& flags) {
  flags.Add("--tls-cert", cert, "Our certificate, for mutual TLS").Value("FILE");
  flags.Add("--tls-key", key, "Its private key").Value("FILE");
  flags.Add("--tls-ca", ca, "The authority whose certificates are accepted").Value("FILE");
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> TlsServerCredentials(
    const TlsFlags& flags) {
  ASSIGN_OR_RETURN(PemTexts pem, ReadChecked(flags));
  PrepareGrpc();
  grpc::SslServerCredentialsOptions options(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = std::move(pem.ca);
  options.pem_key_cert_pairs.push_back({std::move(pem.key), std::move(pem.cert)});
  return grpc::SslServerCredentials(options);
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> DialTls(const std::string& address,
                                                       const TlsFlags& flags) {
  if (!absl::StrContains(address, ':') || absl::StrContains(address, '/')) {
    return UsageError(address, ": give the address as HOST:PORT");
  }
  ASSIGN_OR_RETURN(PemTexts pem, ReadChecked(flags));
  PrepareGrpc();
  return Dial("dns:///" + address,
              grpc::SslCredentials({std::move(pem.ca), std::move(pem.key), std::move(pem.cert)}));
}

absl::Status CheckTlsLink(const std::shared_ptr<grpc::Channel>& channel, absl::string_view address,
                          std::chrono::milliseconds patience) {
  if (CheckHealth(channel, address, patience).ok()) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      "no TLS link to daybook-ingest at ", address,
      "; check that it is running, that each side's certificate is unexpired and from the other's "
      "--tls-ca, and that ingest's certificate names that host"));
}

}  // namespace daybook
