package dev.tally.redis;

import java.io.IOException;
import java.net.Socket;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.commons.io.IOUtils;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.SSLSocketWrapper;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Connects by TLS to a server whose certificate names its own address or the host that the user gave. */
record TlsSocketFactory(JedisSocketFactory plain, SSLSocketFactory tls, Endpoint server) implements JedisSocketFactory {
    @Override
    public Socket createSocket() {
        String host = server.address().getHost();
        try {
            return connectTo(host);
        } catch (JedisConnectionException e) {
            // Azure's Cluster hands out IP addresses, while its certificate names only the public host.
            boolean refusedCertificate =
                    e.getCause() != null && e.getCause().getCause() instanceof CertificateException;
            if (!refusedCertificate || server.givenHost().equals(host)) {
                throw e;
            }
            return connectTo(server.givenHost());
        }
    }

    private Socket connectTo(String certifiedName) {
        Socket socket = plain.createSocket();
        try {
            SSLSocket secure = (SSLSocket) tls.createSocket(socket, certifiedName, socket.getPort(), true);
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
            secure.startHandshake();
            return new SSLSocketWrapper(secure, socket);
        } catch (IOException e) {
            IOUtils.closeQuietly(socket);
            throw new JedisConnectionException(e);
        }
    }
}
